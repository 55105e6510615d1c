"""Black-box checks for any MGP gateway, and for any adapter."""
