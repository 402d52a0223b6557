from kddsem.cli import main

main()
