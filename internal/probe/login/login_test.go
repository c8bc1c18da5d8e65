package login

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheRedirectWithOurStateIsTaken(t *testing.T) {
	answers := make(chan url.Values, 3)
	for _, address := range []string{"/callback?code=forged", "/callback?state=theirs&code=forged", "/callback?state=ours&code=real"} {
		callback("ours", answers)(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, address, nil))
	}
	if len(answers) != 1 || (<-answers).Get("code") != "real" {
		t.Error("a forged redirect was taken, or the real one was not")
	}
}

func TestTheTokenFileIsNoLinkAndLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("elsewhere", filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	if _, err := NewTokenFile(filepath.Join(dir, "link")); err == nil {
		t.Error("a link was accepted")
	}
	file, err := NewTokenFile(filepath.Join(dir, "token"))
	if err != nil {
		t.Fatal(err)
	}
	file.Close()
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}
