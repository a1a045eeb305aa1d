"""Everything kept: articles, the queue, entities, facts and their evidence."""
