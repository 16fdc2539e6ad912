from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, convert_to_openai_messages, messages_to_dict
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from scene import PROMPT, REPLIES, TASK, THOUGHT, load_live, peek, save


def debate():
    call = {"name": "peek", "args": {"what": "SECRET"}, "id": "c1"}
    script = {
        "Ann": [
            AIMessage(REPLIES["Ann"][0], additional_kwargs={"reasoning_content": THOUGHT}),
            AIMessage([{"type": "thinking", "thinking": THOUGHT}, {"type": "text", "text": REPLIES["Ann"][1]}]),
        ],
        "Bo": [AIMessage("", tool_calls=[call]), *map(AIMessage, REPLIES["Bo"])],
    }

    def agent(name):
        model = GenericFakeChatModel(messages=iter(script[name]))
        return lambda state: {"messages": [model.invoke(state["messages"]).model_copy(update={"name": name})]}

    def after_bo(state):
        last = state["messages"][-1]
        return "tools" if last.tool_calls else END if last.content == REPLIES["Bo"][1] else "Ann"

    graph = StateGraph(MessagesState)
    graph.add_node("Ann", agent("Ann")).add_node("Bo", agent("Bo")).add_node("tools", ToolNode([peek]))
    graph.add_edge(START, "Ann").add_edge("Ann", "Bo").add_edge("tools", "Bo").add_conditional_edges("Bo", after_bo)
    return graph.compile(checkpointer=InMemorySaver())


start, thread = {"messages": [SystemMessage(PROMPT), HumanMessage(TASK)]}, {"configurable": {"thread_id": "1"}}
graph = debate()
state = graph.invoke(start, thread)
messages = state["messages"]
updates = list(debate().stream(start, thread, stream_mode="updates"))
save("model_dump", {"messages": [message.model_dump() for message in messages]})
save("messages_to_dict", messages_to_dict(messages))
save("dumpd", dumpd(state))
save("dumpd_list", dumpd(messages))
save("openai", convert_to_openai_messages(messages))
save("updates", dumpd(updates))
load_live("state", state)
load_live("messages", messages)
load_live("snapshot", graph.get_state(thread))
load_live("updates", updates)
