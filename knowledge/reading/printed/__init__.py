"""PDFs and pictures, which hold only placed text."""
