"""Read: the files and services that users bring, as proteins, regions and examples."""
