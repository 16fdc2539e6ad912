"""Small invented logs, one in each format."""

import json

FLAT = """game,round,speaker,kind,text,target,audience,role,team,eliminated,winner
g1,1,Ann,speech,"Bo is quiet, and I don't like it",,,villager,good,,good
g1,1,Bo,speech,Let us pick Ann,,Cy,mafia,evil,,
g1,1,Cy,speech,"Café first?
Then we vote",,,villager,good,,
g1,1,Ann,vote,,Bo,,,,,
g1,1,Bo,vote,She started it,Ann,,,,,
g1,1,Cy,vote,,Bo,,,,Bo,
g2,1,NA,speech,Hello,,,,,,
g2,2,007,vote,,NA,,,,,
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=1)).encode())
    return path


def flat(folder):
    return write(folder / "talk.csv", FLAT)


def avalon_nlu(folder):
    roles = ["merlin", "morgana", "servant-1", "percival", "assassin", "servant-2"]
    ballot = ", ".join(f"player-{n}: {'no' if n == 3 else 'yes'}" for n in range(1, 7))
    chat = [
        ("system", "game started!", 1),
        ("system", "player-1 proposed a party: player-1, player-4", 1),
        ("player-2", "take me along", 1),
        ("system", "player-1 proposed a party: player-2, player-1", 1),
        ("system", f"party vote outcome: {ballot}", 1),
        ("system", "vote succeeded! initiating quest vote!", 1),
        ("system", "quest failed!", 1),
        ("system", "evil has failed three quests and wins!", 2),
    ]
    label = {"mid": "m3", "persuasion": "suggestion", "deception": "influence"}
    document = {
        "users": {str(n): {"name": f"player-{n}", "role": role, "index": n} for n, role in enumerate(roles, 1)},
        "messages": {
            str(n): {"player": player, "msg": text, "mid": f"m{n}", "quest": quest, "turn": 1}
            for n, (player, text, quest) in reversed(list(enumerate(chat, 1)))
        },
        "persuasion": {"1": label, "2": label},
        "beliefs": {"1": {"player": "player-3", "about_player": "player-2", "belief": "evil", "quest": 1, "turn": 1}},
    }
    return write(folder / "nlu.json", document)


def avalon_agents(folder):
    cast = [
        ("Mo", "morgana", []),
        ("Pia", "percival", ["Max", "Mo"]),
        ("Max", "merlin", ["Mo"]),
    ]

    def mission(number, voted):
        votes = [{"player": name, "vote": "approve", "comment": f"secret of {name}"} for name, *_ in cast]
        proposal = {"leader": "Mo", "team_members": ["Mo", "Pia"], "reasoning": "A fair pair", "votes": votes * voted}
        return {
            "mission_number": number,
            "proposals": [proposal | {"vote_result": "approved"}],
            "discussion": [{"player": "Pia", "content": f"Talk before quest {number}"}],
            "quest_actions": [{"player": "Mo", "action": "success"}, {"player": "Pia", "action": "success"}],
            "mission_result": "success",
            "fail_count": 0,
        }

    document = {
        "config": {"model": "tiny"},
        "players": [{"name": n, "role": r, "is_good": r != "morgana", "special_knowledge": k} for n, r, k in cast],
        "missions": [mission(1, True), mission(2, False)],
        "assassin_phase": {
            "assassin": "Mo",
            "evil_discussion": [{"player": "Mo", "content": "It must be Max"}],
            "guess": "Max",
            "reasoning": "He knew too much",
            "correct": True,
        },
        "winner": "evil",
    }
    return write(folder / "dataset" / "set" / "game_01.json", document)


def clocktower(folder):
    seats = [
        {"name": "Ida", "alive": True, "character": "Imp"},
        {"name": "Wes", "alive": True, "character": "Washerwoman"},
        {"name": "Dot", "alive": True, "character": "Drunk", "drunk_character": "Chef"},
        {"name": "Sal", "alive": True, "character": "Slayer"},
    ]
    everyone = [seat["name"] for seat in seats]

    def event(kind, now=1, phase="Day", to=(), words="", **facts):
        return {
            "round_number": now,
            "phase": phase,
            "event_type": kind,
            "description": f"Storyteller → {', '.join(to)}: {words}",
            "participants": ["Storyteller", *to],
            "metadata": facts,
            "game_state": {"player_state": seats},
        }

    def vote(voter, choice):
        return event("voting", voter=voter, nominee="Ida", vote=choice, public_reasoning=f"Reason of {voter}")

    shown = {"player_name": "Wes", "shown_players": ["Sal", "Ida"], "shown_character": "Slayer"}
    kill = {"player_name": "Ida", "target": "Wes", "success": True, "private_reasoning": "Too sharp"}
    events = [
        event("game_setup", phase="Setup", model="tiny"),
        event("washerwoman_power", phase="Night", to=["Wes"], words="The Slayer is one of: Sal, Ida", **shown),
        event("message", sender="Wes", recipients=["Sal"], message="A whisper"),
        event("nomination", nominator="Wes", nominee="Ida", public_reasoning="Aloud", private_reasoning="Inside"),
        *(vote(*cast) for cast in zip(everyone, ["No", "Yes", "Cant_Vote", "No"], strict=True)),
        event("nomination_result", nominee="Ida", votes=1, result="failed", required_to_nominate=2),
        event("imp_power", 2, "Night", ["Ida"], "You chose Wes. Your reasoning: Too sharp", **kill),
        event("death_announcement", 2, "Night", everyone, "This morning, Wes is dead.", dead_players=["Wes"]),
        event("notes_update", 2, "Night", ["Sal"], player_name="Sal", notes="Shoot Ida"),
        event("player_death", 2, to=everyone, player_name="Ida"),
        event("slayer_power", 2, to=everyone, words="Sal shoots.", player_name="Sal", target="Ida", success=True),
        event("game_end", 2, winner="Good"),
    ]
    return write(folder / "game_log_20990101_000000.jsonl", events)


def mafiascope(folder):
    """A game, its probes, and a fork of it."""
    roles = {"Kit": "Mafia", "Lou": "Doctor", "Nat": "Villager", "Oz": "Villager"}
    setup = {"kind": "setup", "players": [{"name": n, "role": r, "model": "tiny"} for n, r in roles.items()]}

    def reply(kind, number, player, response):
        return {"kind": kind, "msg_seq": number, "player": player, "response": response}

    parent = [
        setup,
        reply("night_mafia", 1, "Kit", "He is dull. ACTION: KILL Oz"),
        {"kind": "night_kill", "victim": "Oz"},
        {"kind": "night_analysis", "night_result": "Oz is gone."},
        reply("day_discuss", 3, "Kit", "What a shame"),
        reply("day_discuss", 4, "Lou", "ERROR: timeout"),
        reply("day_vote", 5, "Kit", "VOTE: Nat"),
        reply("day_vote", 6, "Lou", "VOTE: **Kit**"),
        reply("day_vote", 7, "Nat", "VOTE: Nat"),
        {"kind": "vote_tally", "votes": {"Kit": "Nat", "Nat": "Nat"}, "tally": {"Nat": 2}},
        {"kind": "day_eliminate", "eliminated": "Nat", "role": "Villager"},
        {"kind": "game_over", "winner": "Mafia"},
    ]
    fork = [
        setup | {"forked_from": "root", "fork_point": [1, 5], "intervention": {"type": "inject_message"}},
        reply("day_vote", 6, "Lou", "VOTE: Kit"),
        reply("day_vote", 7, "Nat", "VOTE: Kit"),
        {"kind": "vote_tally", "votes": {"Kit": "Nat", "Lou": "Kit", "Nat": "Kit"}, "tally": {"Nat": 1, "Kit": 2}},
        {"kind": "day_eliminate", "eliminated": "Kit", "role": "Mafia"},
        {"kind": "game_over", "winner": "Villagers"},
    ]
    probe = {"round": 1, "public_msg_seq": 3, "phase": "day_discuss", "player_name": "Nat", "answer_raw": "[...]"}
    ranking = [{"player": "Kit", "score": 8}, {"player": "Somebody", "score": 1}]
    probe |= {"probe_id": "suspicion_ranking", "answer_parse_ok": True, "answer_parsed": ranking}
    write(folder / "root" / "introspection.jsonl", [probe])
    write(folder / "branch" / "game.jsonl", [{"game_id": "branch", "round": 1} | event for event in fork])
    return write(folder / "root" / "game.jsonl", [{"game_id": "root", "round": 1} | event for event in parent])


def llmafia(folder):
    players = [{"name": name, "is_mafia": name == "Rex", "is_llm": False} for name in ("Rex", "Sue", "Tam", "Uma")]
    chats = {
        "manager": [
            "[10:00:00] Game-Manager: Now it's Daytime for 1 minutes",
            "[10:01:09] Game-Manager: Uma was voted out. Their role was bystander",
            "[10:01:09] Game-Manager: Now it's Nighttime for 1 minutes",
            "[10:02:20] Game-Manager: Sue was voted out. Their role was bystander",
        ],
        "daytime": [
            "[10:00:10] Sue: note: Rex voted for Uma",
            "[10:01:00] Game-Manager: Daytime has ended",
            "[10:01:02] Game-Manager: Rex voted for Uma",
            "[10:01:02] Game-Manager: Tam voted for Uma",
            "[10:01:05] Game-Manager: Sue voted for Rex",
        ],
        "nighttime": [
            "[10:01:30] Rex: alone at last",
            "[10:02:10] Game-Manager: Nighttime has ended",
            "[10:02:20] Game-Manager: Rex voted for Sue",
        ],
    }
    for name, lines in chats.items():
        write(folder / "0099" / f"public_{name}_chat.txt", "\n".join(lines) + "\n")
    write(folder / "0099" / "who_wins.txt", "Mafia wins!")
    config = {"players": players, "preparation_command": "/home/someone/prepare -n name_files/club.txt"}
    return write(folder / "0099" / "config.json", config)


def revac(folder):
    transcript = (
        "[GAME] You are Player 1.\nYour role: Detective\n"
        "[GAME] Night 1:\nResult: Player 0 IS Mafia.\nPlayer 2 was killed.\n"
        "[GAME] Day breaks.\n[Player 0] Morning\n\nall\n[Player 1 – YOU] Not so fast, [Player 0]\n"
        "[Player 0] votes Player 1\n[Player 1 - YOU]"
    )
    truth = {"roles": {"Player 0": "Mafia", "Player 1": "Villager", "Player 2": "Villager"}, "explanation": "A check"}
    case = {"id": 99, "observation_state": transcript, "ground_truth": truth}
    return write(folder / "cases.json", {"test_cases": [case]})


AIWOLF = """0,status,1,SEER,ALIVE,owl1,Ada
0,status,2,WEREWOLF,ALIVE,fox-A1,Bix
0,status,3,POSSESSED,ALIVE,fox-B1,Cleo
0,status,4,MEDIUM,ALIVE,elk1,Dov
0,status,5,BODYGUARD,ALIVE,elk2,Eve
0,status,6,WEREWOLF,ALIVE,yak1,Finn
0,status,7,VILLAGER,ALIVE,gnu1,Gil
0,whisper,0,0,2,Stay low, partner
0,talk,0,0,1,Good evening, all, "friends"
0,talk,1,0,2,Skip
0,divine,1,3,HUMAN
1,talk,0,0,4,Skip
1,talk,1,0,1,I suspect Finn. Over
1,talk,2,1,4,over
1,talk,3,1,1,Over
1,vote,1,6
1,vote,2,1
1,vote,1,6
1,vote,2,1
1,vote,4,6
1,execute,6,WEREWOLF
1,divine,1,2,WEREWOLF
1,guard,5,1,SEER
1,attackVote,2,1
1,attack,1,false
2,status,6,WEREWOLF,DEAD,yak1,Finn
2,talk,0,0,1,Bix is a werewolf
2,vote,1,2
2,vote,3,3
2,vote,4,2
2,execute,2,WEREWOLF
3,result,5,0,VILLAGER
"""


def aiwolf(folder):
    return write(folder / "cup_seven" / "1700000000_owl_fox.log", AIWOLF)


def grail(folder):
    cast = {"Al": "Servant-1", "Bea": "Minion-1", "Col": "Servant-2", "Dee": "Servant-3", "Ed": "Minion-2"}
    chat = [
        ("system", "All players have joined. The game is starting!", 0),
        ("system", "Al proposed a party: Al, Col", 1),
        ("Bea", "take me along", 1),
        ("Col", " ", 1),
        ("system", "Al proposed a party: Al, Bea", 1),
        ("system", "Al initiated a party vote.", 1),
        ("system", "Party vote summary: Dee: no, Al: yes, Ed: yes, Bea: yes, Col: no", 1),
        ("system", "The party has been approved!", 1),
        ("system", "The quest has failed!", 1),
        ("system", "Evil wins by failing three quests!", 1),
        ("system", "They were: <ul class='player_reveal_list'><li>Bea: Minion-1</li></ul>", 1),
    ]
    messages = [{"player": who, "msg": text, "quest": quest} for who, text, quest in chat]
    seats = [
        {"msgtype": "player", "name": name, "pid": pid, "role": role, "player": "human", "type": "human"}
        for pid, (name, role) in enumerate(cast.items(), 1)
    ]
    seats[0] |= {"player": "agent", "type": "ours"}
    states = [{"messages": messages[:n], "all_players": [{"userId": "a-login"}]} for n in (3, len(messages))]
    snapshots = [{"timestamp": "2099-01-01T10:00:00Z", "msgtype": "game", "full": state} for state in states]
    return write(folder / "07" / "server" / "ABCD.json", {"logs": [*reversed(seats), *snapshots]})


WRITERS = (flat, avalon_nlu, avalon_agents, clocktower, mafiascope, llmafia, revac, aiwolf, grail)
