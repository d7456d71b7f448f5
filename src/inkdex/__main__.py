from inkdex.cli import main

main()
