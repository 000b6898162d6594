package reports

import (
	"strconv"

	"pepcheck/reports/result"
)

type (
	pageCause struct {
		Text  string          `json:"text"`
		Steps []pageCauseStep `json:"steps"`
	}
	pageCauseStep struct {
		Step   int    `json:"step"` // from 1; 0 if there is none
		Label  string `json:"label"`
		Thread string `json:"thread"`
		Text   string `json:"text"`
		Place  string `json:"place"`
		Code   string `json:"code"`
	}
)

func pageCausesOf(f *result.Finding, files sources) []pageCause {
	causes := make([]pageCause, len(f.Causes))
	for i, c := range f.Causes {
		causes[i] = pageCause{Visible(causeSentence(&c)), []pageCauseStep{}}
		for _, s := range c.Steps {
			label, text, at := causeText(c.Kind, &s)
			if c.Kind == result.ByLines { // the count is of all threads, and the step that of the last time
				if label, text = strconv.Itoa(s.Number), text+"; last after this step"; s.Thread != "" {
					text, s.Thread = text+", in "+s.Thread, ""
				}
			}
			causes[i].Steps = append(causes[i].Steps, pageCauseStep{
				s.Number, label, Visible(s.Thread), Visible(text), Visible(shortPlace(at)), clip(files.code(at), 2*maxExcerpt),
			})
		}
	}
	return causes
}
