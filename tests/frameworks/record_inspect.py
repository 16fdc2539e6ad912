from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ChatMessageAssistant, ContentReasoning, ContentText, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import match
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import tool
from scene import OUT, PROMPT, REPLIES, TASK, THOUGHT, load_live, save


@tool
def peek():
    async def execute(what: str):
        """Look something up.

        Args:
            what: The thing.
        """
        return "SECRET lookup. Answer: C"

    return execute


def outputs():
    while True:
        content = [ContentReasoning(reasoning=THOUGHT), ContentText(text=REPLIES["Bo"][0])]
        for output in (
            ModelOutput.for_tool_call("mockllm", "peek", {"what": "SECRET"}),
            ModelOutput.from_message(ChatMessageAssistant(content=content, source="generate", model="mockllm")),
        ):
            # Without a count of its own, the mock model downloads a tokenizer.
            yield output.model_copy(update={"usage": ModelUsage()})


task = Task([Sample(TASK, target="B")], solver=[system_message(PROMPT), use_tools(peek()), generate()], scorer=match())
model = get_model("mockllm/model", custom_outputs=outputs())
logs = eval(task, model=model, epochs=2, max_samples=1, log_dir=str(OUT), display="none")
log = read_eval_log(logs[0].location)
write_eval_log(log, str(OUT / "log.json"), format="json")
save("samples", [sample.model_dump(mode="json") for sample in log.samples])
load_live("log", log)
load_live("logs", logs)
load_live("samples", log.samples)
