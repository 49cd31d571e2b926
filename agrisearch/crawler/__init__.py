"""The focused crawler: Scrapy fetches, and the frontier, leases and health records live in the store."""
