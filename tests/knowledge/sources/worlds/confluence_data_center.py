from tests.knowledge.sources.worlds import confluence


class World(confluence.World):
    is_cloud = False
