"""What narrkit adds to the paper: stages that suit small instruction models, and automatic story measures."""
