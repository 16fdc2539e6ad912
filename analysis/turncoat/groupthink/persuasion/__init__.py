"""How a speech changes what its listeners privately believe."""
