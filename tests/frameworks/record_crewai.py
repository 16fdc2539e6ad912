from itertools import cycle

from crewai import Agent, BaseLLM, Crew, Task
from scene import OUT, PROMPT, REPLIES, TASK, THOUGHT, load_live, save

SCRIPT = cycle([REPLIES[name][turn] for turn in (0, 1) for name in REPLIES])


class Scripted(BaseLLM):
    def call(self, *_, **__):
        return f"Thought: {THOUGHT}\nFinal Answer: {next(SCRIPT)}"

    def supports_function_calling(self):
        return False


agents = [Agent(role=name, goal="Win", backstory=PROMPT, llm=Scripted(model="scripted")) for name in REPLIES]
tasks = [Task(description=TASK, expected_output="A letter", agent=agent) for agent in agents * 2]
result = Crew(agents=agents, tasks=tasks, output_log_file=str(OUT / "log.json"), tracing=False).kickoff()
save("output", result.model_dump())
save("tasks", [task.model_dump() for task in result.tasks_output])
load_live("output", result)
load_live("tasks", result.tasks_output)
Crew(agents=agents, tasks=tasks, output_log_file=str(OUT / "text.txt"), tracing=False).kickoff()
