from glyphnas.cli.main import main

main()
