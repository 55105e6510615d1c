"""What those who run or audit a gateway ask of it. None of this changes a memory."""
