"""The embedding model, passages, and FAISS."""
