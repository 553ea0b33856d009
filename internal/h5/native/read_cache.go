package native

// cache keeps the values that were used lately, in at most about twice its
// budget of memory. When the young ones reach the budget, they become the old
// ones, and an old one that is used becomes young again.
type cache[K comparable, V any] struct {
	budget     int
	used       int
	young, old map[K]cached[V]
}

type cached[V any] struct {
	value V
	size  int
}

func (c *cache[K, V]) get(key K) (value V, found bool) {
	if e, found := c.young[key]; found {
		return e.value, true
	}
	e, found := c.old[key]
	if found {
		c.put(key, e.value, e.size)
	}
	return e.value, found
}

func (c *cache[K, V]) put(key K, value V, size int) {
	if c.young == nil || c.used >= c.budget {
		c.old = c.young
		c.young = make(map[K]cached[V], len(c.old))
		c.used = 0
	}
	const entryOverhead = 128
	c.young[key] = cached[V]{value, size}
	c.used += size + entryOverhead
}
