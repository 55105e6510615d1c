"""What those who oversee a tenant look at first."""
