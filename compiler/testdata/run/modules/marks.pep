[Attribute] export struct Hidden {}
