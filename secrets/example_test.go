package secrets_test

import (
	"fmt"

	"github.com/situate-dev/situate/secrets"
)

func Example() {
	vault := secrets.New(map[string]string{"GITHUB_TOKEN": "ghp_madeUp0123456789", "DB_PASSWORD": "hunter22"})

	// Each tool may use only the names that it needs.
	github := vault.Allow("GITHUB_TOKEN")
	args, _ := github.RevealJSON([]byte(`{"auth": "Bearer §§secret(GITHUB_TOKEN)"}`))
	fmt.Println(string(args))
	_, err := github.RevealJSON([]byte(`{"body": "§§secret(DB_PASSWORD)"}`))
	fmt.Println(err)

	fmt.Println(vault.MaskResult("401 for ghp_madeUp0123456789; password: aHVudGVyMjI="))
	// Output:
	// {"auth": "Bearer ghp_madeUp0123456789"}
	// secret DB_PASSWORD is not available here; use one of: GITHUB_TOKEN
	// 401 for §§secret(GITHUB_TOKEN); password: §§secret(DB_PASSWORD:base64)
}

func ExampleStack() {
	global := secrets.Parse([]byte("API_KEY=global-key-1\n"))
	project := secrets.Parse([]byte("# Staging account\n# API_KEY=old-key-0\nAPI_KEY=project-key-2\n"))
	vault, diagnostics := secrets.Stack(
		secrets.FileSource("global/secrets.env", global),
		secrets.FileSource("secrets.env", project),
	)
	fmt.Println(vault.Entries())
	fmt.Println(diagnostics[0])
	fmt.Println(vault.Mask("old-key-0 global-key-1 project-key-2"))
	// Output:
	// [{API_KEY Staging account 3}]
	// warning: secrets.env:3: API_KEY replaces the secret of that name in global/secrets.env [overridden]
	// §§secret(REDACTED:hidden) §§secret(REDACTED:hidden) §§secret(API_KEY)
}

func ExampleVault_Stream() {
	stream := secrets.New(map[string]string{"PIN": "zq-4711"}).Stream()
	for _, delta := range []string{"It is z", "q-47", "11, I think."} {
		fmt.Printf("%q\n", stream.Push(delta))
	}
	fmt.Printf("%q\n", stream.Flush())
	// Output:
	// "It is "
	// ""
	// "§§secret(PIN), I think."
	// ""
}

func ExampleFile_Merge() {
	file := secrets.Parse([]byte("# Payments\nSTRIPE_KEY=sk_made_up_1\nLEGACY=abcd1234\n"))
	fmt.Print(file.Masked())

	saved, _ := file.Merge("# Payments, live\nSTRIPE_KEY=***\nNEW=efgh5678\n")
	fmt.Print(string(saved.Bytes()))
	// Output:
	// # Payments
	// STRIPE_KEY=***
	// LEGACY=***
	// # Payments, live
	// STRIPE_KEY=sk_made_up_1
	// NEW=efgh5678
}
