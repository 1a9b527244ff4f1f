"""Files that appear whole, and never replace the user's. The standard library alone, pictures aside."""
