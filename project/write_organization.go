package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/situate-dev/situate/project/internal/jsonedit"
)

// SetOrganization replaces a company's areas and roles: at most 40 and 200, each
// with its own slug, and a role's area among the areas. An entry whose slug stays
// keeps its unknown keys. For another kind of project, the error is [ErrUnsupported].
func SetOrganization(org Organization) Change {
	return metadataChange(func(e *editor) error {
		var areas, roles []orgEntry
		for _, a := range org.Areas {
			areas = append(areas, orgEntry{a.Slug, a.Name, [][2]string{{keyGoal, a.Goal}}})
		}
		for _, r := range org.Roles {
			roles = append(roles, orgEntry{r.Slug, r.Name, [][2]string{{"area", r.Area}, {keyDescription, r.Description}}})
		}
		if len(areas) > maxAreas || len(roles) > maxRoles {
			return fmt.Errorf("the organisation is %w of %d areas and %d roles", ErrLimit, maxAreas, maxRoles)
		}
		kind, err := e.headerText(headerFile, keyKind, "")
		if isCompany := strings.EqualFold(kind, string(Company)); err != nil || !isCompany && len(areas)+len(roles) == 0 {
			return err // Load reports none, and saving that must not erase a former company's
		} else if !isCompany {
			return fmt.Errorf("only a project of kind company has areas and roles: %w", ErrUnsupported)
		}
		name := e.at(e.winner(), organizationFile)
		if exists, _ := e.Exists(name); !exists {
			name = e.at(e.apcOrWinner(), organizationFile)
		}
		return e.editObject(name, func(doc jsonedit.Node) error {
			if memberOf(doc, keyAreas).Len() > maxAreas || memberOf(doc, keyRoles).Len() > maxRoles {
				return fmt.Errorf("%s is %w, and the entries that Load left out would be lost", name, ErrLimit)
			}
			before := textOf(doc)
			setOrgEntries(doc, keyAreas, areas)
			setOrgEntries(doc, keyRoles, roles)
			if textOf(doc) == before {
				return nil
			}
			return cmp.Or(checkSlugs(keyAreas, areas), checkSlugs(keyRoles, roles), checkRoleAreas(org))
		})
	})
}

type orgEntry struct {
	slug, name string
	others     [][2]string // key and value
}

func checkSlugs(what string, entries []orgEntry) error {
	for i, entry := range entries {
		if sameText(entry.slug, "") {
			return invalidf("number %d of the %s has no slug", i+1, what)
		} else if slices.ContainsFunc(entries[:i], func(other orgEntry) bool { return other.slug == entry.slug }) {
			return invalidf("two %s have the slug %q", what, entry.slug)
		}
	}
	return nil
}

func checkRoleAreas(org Organization) error {
	for _, role := range org.Roles {
		if role.Area != "" && !slices.ContainsFunc(org.Areas, func(a Area) bool { return a.Slug == role.Area }) {
			return invalidf("role %q names the unknown area %q", role.Slug, role.Area)
		}
	}
	return nil
}

func setOrgEntries(doc jsonedit.Node, key string, entries []orgEntry) {
	if memberOf(doc, key).Kind() != '[' {
		if len(entries) == 0 {
			return
		}
		setMember(doc, key, []string{})
	}
	list := memberOf(doc, key)
	identity := func(n node) string { return cmp.Or(n.get("slug").text, n.get(keyName).text) }
	old := map[string]json.RawMessage{}
	list.DeleteFunc(func(i int) bool {
		id := identity(asRead(list.At(i)))
		gone := old[id] != nil || !slices.ContainsFunc(entries, func(e orgEntry) bool { return cmp.Or(e.slug, e.name) == id })
		if !gone && list.At(i).Kind() == '{' {
			old[id] = list.At(i).JSON()
		}
		return gone
	})
	for i, entry := range entries {
		object := jsonedit.Of(struct{}{})
		if have := old[cmp.Or(entry.slug, entry.name)]; have != nil {
			object = jsonedit.Of(have)
		}
		have := asRead(object)
		for _, field := range append([][2]string{{"slug", entry.slug}, {keyName, cmp.Or(entry.name, entry.slug)}}, entry.others...) {
			current := have.get(field[0]).text
			if field[0] == keyName {
				current = cmp.Or(current, have.get("slug").text)
			}
			if current != field[1] {
				setMember(object, field[0], field[1])
			}
		}
		if i < list.Len() {
			list.At(i).Replace(object)
		} else {
			list.Append(object)
		}
	}
}
