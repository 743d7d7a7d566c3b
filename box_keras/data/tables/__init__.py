"""Tables: from text or a workbook to rows, from rows to a layout, and from that to a draft."""
