from anek.cli.main import main

main(prog_name="anek")
