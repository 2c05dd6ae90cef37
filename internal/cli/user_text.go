package cli

import (
	"slices"
	"strings"

	"tarn/internal/api/rest"
)

func identityRows(id rest.Identity) [][]string {
	return [][]string{
		{"Name", id.Name}, {"Role", roleText(id)}, {"Groups", listText(id.Groups)}, {"Storage", storageText(id)},
	}
}

func roleText(id rest.Identity) string {
	if id.Admin {
		return "admin"
	}
	return "user"
}

func storageText(id rest.Identity) string {
	return listText([]string{
		textIf(id.PosixUser != "", "POSIX "+id.PosixUser), id.Cloud.RoleARN, id.Cloud.Email,
		textIf(id.Cloud.ClientID != "", "Azure "+id.Cloud.ClientID), textIf(id.ServerIdentity, "the server's own"),
	})
}

func signInText(u rest.User) string {
	if u.Disabled {
		return "disabled"
	}
	return listText([]string{"tokens", textIf(u.HasPassword, "password"), textIf(u.OIDC, "OIDC")})
}

func textIf(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}

func listText(items []string) string {
	if items = slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" }); len(items) == 0 {
		return "none"
	}
	return strings.Join(items, ", ")
}
