"""The names of earlier releases."""

from turncoat.debates.flips import accuracy, answer_adoption

answer_flips = accuracy
who_follows_whom = answer_adoption
