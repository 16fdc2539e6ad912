from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseReasoningItem
from scene import PROMPT, REPLIES, TASK, THOUGHT, load_live, peek, save


class Scripted(Model):
    def __init__(self, *outputs):
        self.outputs = iter(outputs)

    async def get_response(self, *_, **__):
        return ModelResponse(output=next(self.outputs), usage=Usage(), response_id=None)

    def stream_response(self, *_, **__):
        raise NotImplementedError


def say(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return ResponseOutputMessage(id=text, type="message", role="assistant", status="completed", content=content)


def call(name, number, arguments="{}"):
    return ResponseFunctionToolCall(type="function_call", id=number, call_id=number, name=name, arguments=arguments)


set_tracing_disabled(True)
thought = ResponseReasoningItem(id="r", type="reasoning", summary=[{"type": "summary_text", "text": THOUGHT}])
ann_model = Scripted(*([thought, say(text), call("transfer_to_bo", text)] for text in REPLIES["Ann"]))
bo_model = Scripted(
    [call("peek", "c1", '{"what": "SECRET"}')],
    [say(REPLIES["Bo"][0]), call("transfer_to_ann", "c2")],
    [say(REPLIES["Bo"][1])],
)
ann = Agent("Ann", instructions=PROMPT, model=ann_model)
bo = Agent("Bo", instructions=PROMPT, model=bo_model, tools=[function_tool(peek)], handoffs=[ann])
ann.handoffs = [bo]
result = Runner.run_sync(ann, TASK)
save("input_list", result.to_input_list())
save("state", result.to_state().to_json())
load_live("result", result)
load_live("items", result.new_items)
