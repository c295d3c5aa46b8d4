package snapshot

// watchID is an inotify watch descriptor.
type watchID int32

const noWatch watchID = 0

// event is a change that a watch reported.
type event struct {
	source *source
	// entry is the name that was created, deleted or moved in a folder. It is
	// empty when the source itself changed.
	entry string
}

func (e event) appendSources(moved []*source, s *Snapshot) []*source {
	if s.sources[e.source.sourceKey] != e.source {
		return moved // forgotten since
	}
	moved = append(moved, e.source)
	if e.entry != "" {
		for _, kind := range presentKinds {
			if child, ok := s.sources[sourceKey{kind, Join(e.source.path, e.entry)}]; ok {
				moved = append(moved, child)
			}
		}
	}
	return moved
}

// inbox holds a snapshot's events until its next Read.
type inbox struct {
	events []event
	lost   bool // there were changes that no event names
}
