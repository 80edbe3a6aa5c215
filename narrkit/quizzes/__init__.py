"""Makes a quiz on a story, and saves it as a table or a page to print."""
