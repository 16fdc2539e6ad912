from .agreement import consensus as consensus
from .flips import answer_flips as answer_flips
from .flips import answers as answers
from .flips import flip_rates as flip_rates
from .flips import who_follows_whom as who_follows_whom
