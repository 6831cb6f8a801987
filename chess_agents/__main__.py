from chess_agents.cli import main

main(prog_name="chess-agents")
