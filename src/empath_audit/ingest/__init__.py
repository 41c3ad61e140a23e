"""Gets rows in: from where the bytes lie, to text cells, to rows that have passed the gate."""
