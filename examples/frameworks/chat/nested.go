package chat

import (
	"encoding/json"
	"strconv"

	"github.com/situate-dev/situate/secrets"
)

// withNestedJSON also masks each value as it looks when a tool puts JSON from
// elsewhere into a string of its own JSON result. The vault knows that form only
// where neither encoder escapes <, >, & or /, and Go's escapes the first three.
func withNestedJSON(vault *secrets.Vault) *secrets.Vault {
	var nested []string
	for _, name := range vault.Names() {
		for _, form := range []string{"json", "json-go", "json-ascii", "json-slash"} {
			inner, err := vault.Allow(name).Reveal("§§secret(" + name + ":" + form + ")")
			if err != nil {
				continue
			}
			marshalled, _ := json.Marshal(inner) // a string always marshals
			for _, quoted := range []string{string(marshalled), strconv.Quote(inner)} {
				if outer := quoted[1 : len(quoted)-1]; outer != inner && vault.Mask(outer) == outer {
					nested = append(nested, outer)
				}
			}
		}
	}
	return vault.MaskOnly(nested...)
}
