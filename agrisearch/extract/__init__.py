"""Bytes to documents: web pages, PDF and Office files, JSONL and WARC."""
