from agrisearch.cli import main

main()
