package web

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"luca/record"
	"luca/view"
	"luca/world"
)

// answer replies to the page's script in plain text. Nothing has been done.
func answer(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(http.StatusAccepted)
	_, _ = io.WriteString(w, text)
}

// asks puts a question to a page that has said that it can ask the player.
func asks(w http.ResponseWriter, r *http.Request, question string) bool {
	asking := question != "" && r.Header.Get("Luca-Ask") != ""
	if asking {
		answer(w, question)
	}
	return asking
}

var errMovedOn = errors.New("the episode has moved on since this page was shown, as in another tab, so nothing was done")

// move plays a form. The form names the step that it was shown at, so one that
// is sent twice is played once, and one from a page left behind not at all.
func (l *Lab) move(w http.ResponseWriter, r *http.Request) error {
	formErr := r.ParseForm()
	l.moving.Lock()
	defer l.moving.Unlock()
	p, err := l.findPlay(w, r)
	if p == nil {
		return err
	}
	if !p.Ended() {
		move, made, err := p.plan(r.PostForm)
		switch {
		case errors.Is(err, errMovedOn):
			return problem{http.StatusConflict, err.Error(), p.link()}
		case formErr != nil || err != nil:
			return problem{http.StatusBadRequest, "nothing was spent: " + strings.ReplaceAll(cmp.Or(formErr, err).Error(), "\n", "; "), p.link()}
		case made < len(move.Calls) && r.Header.Get("Luca-Check") != "": // from a page that lost the reply
			answer(w, "")
			return nil
		case made == 0 && asks(w, r, move.Confirm):
			return nil
		}
		if err := p.perform(move.Calls[made:]); err != nil {
			return err
		}
	}
	if !p.Ended() {
		http.Redirect(w, r, p.link().URL, http.StatusSeeOther)
		return nil
	}
	if _, err := p.End(nil); err != nil && p.Calls() != nil {
		return problem{http.StatusServiceUnavailable, "the episode has ended, and the database cannot store it yet. Nothing is lost", p.link()}
	}
	l.startBaselines(p.ID)
	http.Redirect(w, r, "/episodes/"+p.ID, http.StatusSeeOther)
	return nil
}

// plan reads a form as of its step, and counts the calls of its move that have been made already.
func (p *play) plan(form url.Values) (move view.Move, made int, err error) {
	calls, step := p.Calls(), number(form, "step")
	if step > len(calls) || step < min(1, len(views()[p.Group.World].Opening)) {
		return move, 0, errMovedOn
	}
	read, err := p.read(calls[:step])
	if err != nil {
		return move, 0, err
	}
	if read.Move == nil {
		read.Move = plainMove
	}
	move, err = read.Move(form.Get("tool"), form)
	for err == nil && made < len(move.Calls) && step+made < len(calls) {
		earlier, call := calls[step+made], move.Calls[made]
		if earlier.Refused || earlier.Tool != call.Tool || !bytes.Equal(earlier.Arguments, encode(call)) {
			err = errMovedOn
		}
		made++
	}
	return move, made, err
}

func encode(call view.Call) []byte { return record.Encode(cmp.Or[any](call.Arguments, struct{}{})) }

// perform stops at a call that fails or is refused, and at the episode's end.
func (p *play) perform(calls []view.Call) error {
	for _, call := range calls {
		reply, err := p.Call(call.Tool, encode(call))
		refusal, refused := reply.Result.(world.Refusal)
		switch {
		case p.Ended():
			return nil
		case err != nil:
			return problem{http.StatusServiceUnavailable, "the move was not made, and can be tried again: " + err.Error(), p.link()}
		case refused:
			// The example that follows is for those who write their own calls.
			reason, _, _ := strings.Cut(refusal.Message, ". Call "+call.Tool+" like this")
			return problem{http.StatusUnprocessableEntity, "refused, at no cost: " + reason, p.link()}
		}
	}
	return nil
}

// plainMove serves a view that does not read its own forms.
func plainMove(tool string, form url.Values) (view.Move, error) {
	arguments, confirm := map[string]string{}, ""
	for name := range form {
		if name != "tool" && name != "step" {
			arguments[name] = form.Get(name)
		}
	}
	if tool == world.EndTool {
		confirm = "End the episode?"
	}
	return view.One(tool, arguments, confirm), nil
}
