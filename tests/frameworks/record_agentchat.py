import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient
from scene import PROMPT, REPLIES, TASK, THOUGHT, load_live, peek, save

ABLE = {"vision": False, "function_calling": True, "json_output": True, "family": "unknown", "structured_output": True}


def reply(content, thought=None):
    reason = "stop" if isinstance(content, str) else "function_calls"
    usage = RequestUsage(prompt_tokens=1, completion_tokens=1)
    return CreateResult(finish_reason=reason, content=content, usage=usage, cached=False, thought=thought)


def agent(name, replies, **options):
    client = ReplayChatCompletionClient(replies, model_info=ABLE)
    return AssistantAgent(name, client, system_message=PROMPT, **options)


async def main():
    call = reply([FunctionCall(id="c1", name="peek", arguments='{"what": "SECRET"}')])
    ann = agent("Ann", [reply(text, THOUGHT) for text in REPLIES["Ann"]])
    bo = agent("Bo", [call, *map(reply, REPLIES["Bo"])], tools=[peek], reflect_on_tool_use=True)
    team = RoundRobinGroupChat([ann, bo], max_turns=4)
    result = await team.run(task=TASK)
    save("result", result.model_dump(mode="json"))
    save("dump", [message.dump() for message in result.messages])
    save("state", await team.save_state())
    load_live("result", result)
    load_live("messages", result.messages)
    load_live("state", await team.save_state())


asyncio.run(main())
