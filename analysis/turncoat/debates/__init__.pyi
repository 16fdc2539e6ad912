from .agreement import consensus as consensus
from .aliases import answer_flips as answer_flips
from .aliases import who_follows_whom as who_follows_whom
from .flips import accuracy as accuracy
from .flips import answer_adoption as answer_adoption
from .flips import answers as answers
from .flips import flip_rates as flip_rates
