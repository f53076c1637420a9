"""What runs in pods. It needs only Python 3.9 and, where it touches storage, obstore."""
