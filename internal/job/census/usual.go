package census

// HasUsualLength reports whether a table has the shape that most of its kind have, or
// most of three or more that share the value of a parameter with it. A steady rise
// with a parameter counts for nothing here, since runs that started in turn look so.
//
// unmeasured is how many files of the kind were refused, and so count as having other
// lengths. Most runs that are going have stopped in the middle of a row.
func (n *Norms) HasUsualLength(id ID, unmeasured int) bool {
	t := n.census.table(id)
	own := n.of(t.kind)
	if 2*own.count > own.total+unmeasured && own.usual == t.shape {
		return true
	}
	for i := range t.kind.parameters {
		p := &t.kind.parameters[i]
		if i == len(own.byValue) {
			own.byValue = append(own.byValue, n.census.shapesByValue(t.kind, p))
		}
		peers := own.byValue[i][p.value(t.place)]
		if peers != nil && peers.total >= enoughForKind && peers.hasMajority() && peers.usual == t.shape {
			return true
		}
	}
	return false
}

// shapesByValue counts the tables of a kind that have each value of a parameter.
func (c *Census) shapesByValue(k *kind, p *parameter) map[float64]*shapes {
	groups := map[float64]*shapes{}
	for _, id := range k.members {
		t := c.table(id)
		value := p.value(t.place)
		if !t.counted || value == absent {
			continue
		}
		if groups[value] == nil {
			groups[value] = &shapes{}
		}
		groups[value].add(t.shape)
	}
	return groups
}
