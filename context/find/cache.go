package find

// termCache remembers the terms of identifiers from file to file, since splitting and
// stemming cost far more than reading. Each has one place, and takes it from any other.
type termCache struct {
	places [1 << 14]cachedTerms
	fresh  []term
	// fetched is never read. It keeps the compiler from dropping the loads in fetch.
	fetched identifierHash
}

// cachedTerms is as long as a line of the processor's cache, with room for six words.
type cachedTerms struct {
	hash  identifierHash
	count uint32
	terms [13]term
}

func newTermCache() *termCache {
	c := new(termCache)
	clear(c.places[:]) // a new page that is read before it is written costs two faults
	return c
}

func (c *termCache) placeOf(hash identifierHash) *cachedTerms {
	return &c.places[hash%identifierHash(len(c.places))]
}

// fetch has the processor load many places at once, where termsOf would wait for each.
func (c *termCache) fetch(identifiers []usedIdentifier) {
	var sum identifierHash
	for i := range identifiers {
		sum += c.placeOf(identifiers[i].hash).hash
	}
	c.fetched = sum
}

// termsOf returns the terms of an identifier. They are valid until the next call.
func (c *termCache) termsOf(stems *stemmer, identifier string, hash identifierHash) []term {
	cached := c.placeOf(hash)
	if cached.hash == hash {
		return cached.terms[:cached.count]
	}
	c.fresh = c.fresh[:0]
	if !isNoise(identifier) {
		c.fresh, _ = stems.appendTerms(c.fresh, identifier)
	}
	if len(c.fresh) <= len(cached.terms) {
		cached.hash, cached.count = hash, uint32(copy(cached.terms[:], c.fresh))
	}
	return c.fresh
}
