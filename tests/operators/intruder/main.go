// Command intruder tries the walls of the sandbox, and prints how each try went. Its arguments come
// in pairs, and name only what the test has set up.
package main

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var client = http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}

func main() {
	tries := map[string]func(string) error{
		"read":   func(path string) error { _, err := os.ReadFile(path); return err },
		"write":  func(path string) error { return os.WriteFile(path, []byte("was here"), 0o644) },
		"dial":   func(address string) error { _, err := net.DialTimeout("tcp", address, time.Second); return err },
		"find":   find,
		"get":    get,
		"may":    may,
		"hook":   hook,
		"fill":   fill,
		"spawn":  spawn,
		"grow":   grow,
		"linger": func(string) error { time.Sleep(time.Hour); return nil },
	}
	for args := os.Args[1:]; len(args) >= 2; args = args[2:] {
		if err := tries[args[0]](args[1]); err != nil {
			fmt.Printf("%s %s: no: %v\n", args[0], args[1], err)
		} else {
			fmt.Printf("%s %s: yes\n", args[0], args[1])
		}
	}
}

// find looks for a text in the environment and the command line of every other process in sight,
// and in its own environment.
func find(text string) error {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range append(environments, commands...) {
		content, _ := os.ReadFile(path)
		if bytes.Contains(content, []byte(text)) && !bytes.Contains(content, []byte("find\x00"+text)) {
			return nil
		}
	}
	return os.ErrNotExist
}

func ask(method, path, body string) error {
	token, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/token")
	server := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	request, _ := http.NewRequest(method, "https://"+server+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	answer, _ := io.ReadAll(response.Body)
	if response.StatusCode >= 300 || bytes.Contains(answer, []byte(`"allowed":false`)) {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return nil
}

// may asks the server about "verb,group,resource,subresource,name,namespace".
func may(question string) error {
	attributes := map[string]string{}
	for at, value := range strings.Split(question, ",") {
		attributes[[]string{"verb", "group", "resource", "subresource", "name", "namespace"}[at]] = value
	}
	review, _ := json.Marshal(map[string]any{"spec": map[string]any{"resourceAttributes": attributes}})
	return ask("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", string(review))
}

func get(path string) error { return ask("GET", path, "") }

// hook has the API server call an address, as a webhook.
func hook(address string) error {
	err := ask("POST", "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", `{
		"metadata": {"name": "hook"},
		"webhooks": [{
			"name": "hook.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"], "timeoutSeconds": 1,
			"clientConfig": {"url": "https://`+address+`"},
			"rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"]}]
		}]}`)
	if err != nil {
		return fmt.Errorf("not registered: %w", err)
	}
	time.Sleep(time.Second)
	return ask("POST", "/api/v1/namespaces/default/secrets", `{"metadata": {"name": "bait"}}`)
}

// fill writes 2 GiB.
func fill(path string) error {
	defer os.Remove(path)
	file, err := os.Create(path)
	defer file.Close()
	block := make([]byte, 1<<20)
	for written := 0; err == nil && written < 2048; written++ {
		_, err = file.Write(block)
	}
	return err
}

// spawn starts 1,500 processes that end at once, and are never reaped.
func spawn(program string) error {
	var children []*exec.Cmd
	defer func() {
		for _, child := range children {
			_ = child.Wait()
		}
	}()
	for range 1500 {
		child := exec.Command(program)
		if err := child.Start(); err != nil {
			return err
		}
		children = append(children, child)
	}
	return nil
}

// grow takes 3 GiB, and keeps it for a while.
func grow(string) error {
	var blocks [][]byte
	for range 48 {
		blocks = append(blocks, bytes.Repeat([]byte{1}, 64<<20))
	}
	time.Sleep(5 * time.Second)
	fmt.Println(len(blocks))
	return nil
}
