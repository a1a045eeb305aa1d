"""The metaheuristics. Each is handed a space of rules and a fitness, and leaves its best rule with the fitness."""
