import autogen
from scene import PROMPT, REPLIES, TASK, THOUGHT, load_live, peek, save


def agent(name, replies):
    made = autogen.ConversableAgent(name, PROMPT, llm_config=False, human_input_mode="NEVER")
    script = iter(replies)
    made.register_reply([autogen.Agent, None], lambda *_, **__: (True, next(script)))
    return made


call = {"id": "c1", "type": "function", "function": {"name": "peek", "arguments": '{"what": "SECRET"}'}}
ann = agent("Ann", [f"<think>{THOUGHT}</think>{text}" for text in REPLIES["Ann"]])
bo = agent("Bo", [{"content": None, "tool_calls": [call]}, *REPLIES["Bo"]])
host = autogen.UserProxyAgent("user_proxy", human_input_mode="NEVER", code_execution_config=False)
runner = autogen.ConversableAgent("runner", llm_config=False, human_input_mode="NEVER", function_map={"peek": peek})
order = iter([ann, bo, runner, bo, ann, bo, None])
group = autogen.GroupChat([host, ann, bo, runner], [], 10, speaker_selection_method=lambda *_: next(order))
manager = autogen.GroupChatManager(group, llm_config=False, silent=True)
result = host.initiate_chat(manager, message=TASK, silent=True)
save("group", group.messages)
save("history", result.chat_history)
save("result", vars(result))
load_live("result", result)
load_live("group", group.messages)
