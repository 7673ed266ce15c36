"""K-mer tables: every DNA feature is a number for each k-mer."""
