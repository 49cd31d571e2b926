"""Reading the files that people bring, however they saved them."""
