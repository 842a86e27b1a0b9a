"""Routes that need no code: their format (route.py, files.py), how they answer (answering.py), whose they are
(book.py), and what can be seen of them (inspection.py).
"""
