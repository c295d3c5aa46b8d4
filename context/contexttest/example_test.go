package contexttest_test

import (
	"fmt"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/context/contexttest"
)

func Example() {
	t := &recorder{} // in a test, its *testing.T

	files := contexttest.ArchiveFile(t, "testdata/shop.txtar")
	turn := contexttest.Build(t, projectctx.Request{FS: files, Paths: []string{"api/cart.go"}})
	contexttest.Golden(t, "testdata/shop.golden", turn)

	contexttest.NoSecrets(t, turn.Secrets(), turn.Text())
	contexttest.NoSecrets(t, turn.Secrets(), "curl -u made-up-0123456789abcdef")
	fmt.Println(t.failure)
	// Output: contexttest: line 1 holds a secret, shown here masked: curl -u §§secret(STRIPE_KEY)
}
