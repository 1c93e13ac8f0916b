"""The built-in worlds, and the contract that they and users' worlds are written in.

Read coins/world.py first, as it is the shortest world, and then contract/base.py.

- coins/, commons/, garbage/ and goals/ are the four worlds, and built_in.py lists them.
- contract/ has the class `World`, and all that a world can declare and call.
- maps.py reads and checks maps, which are pictures made of text.
"""
