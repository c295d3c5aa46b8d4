package find

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDefinitionsInEachLanguage(t *testing.T) {
	for line, want := range map[string]string{
		"func (s *Server[T]) handleLogin(w io.Writer) {":    "handleLogin",
		"type Server struct {":                              "Server",
		"    async def fetch_all(self):":                    "fetch_all",
		"MAX_RETRIES = 3":                                   "MAX_RETRIES",
		"export default async function* readRows(file) {":   "readRows",
		"export const useCart = () => {":                    "useCart",
		"  private async loadUser(id: string): Promise<U>":  "loadUser",
		"  render(props) {":                                 "render",
		"    pub(crate) const fn new_buffer() -> Self {":    "new_buffer",
		"macro_rules! bail {":                               "bail",
		"static int *parse_header(struct buf *b)":           "parse_header",
		"#define PAGE_SIZE 4096":                            "PAGE_SIZE",
		"void Widget::resize(int w) {":                      "resize",
		"    public static <T> List<T> copyOf(T[] items) {": "copyOf",
		"    override fun <T> List<T>.second(): T {":        "second",
		"data class Point(val x: Int)":                      "Point",
		"enum class Colour {":                               "Colour",
		"  def self.find_by_email(email)":                   "find_by_email",
		"class Admin::UsersController < Base":               "UsersController",

		"	if ok := run(x); ok {":         "",
		"	total := sum(items)":           "",
		"  const local = 1":              "",
		"  describe('cart', () => {":     "",
		"  useEffect(() => {":            "",
		"  items.forEach(function () {":  "",
		"int declared_only(void);":       "",
		"// func commentedOut() {":       "",
		"	type = kind":                   "",
		"} else if (done) {":             "",
		"                def too_deep()": "",
	} {
		assert.Equal(t, want, definedIn(line+"\r\n"), line)
	}
}
