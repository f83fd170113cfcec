"""Headings that say that a column holds texts."""

import re

_WORDS = r"""
      \w*texts? | txt | reviews? | comments? | messages? | msg | body | contents? | descriptions?
    | sentences? | tweets? | posts? | feedback | responses? | answers? | repl(y|ies) | questions?
    | quer(y|ies) | titles? | headlines? | summar(y|ies) | abstracts? | notes? | complaints?
    | utterances? | prompts? | inputs? | documents? | docs? | articles? | subjects? | verbatims?
    | remarks? | names? | products? | items? | tickets? | issues? | requests? | e?mails? | sms
    | phrases? | keywords? | terms? | paragraphs? | passages? | snippets? | narratives? | captions?
    | transcripts? | stor(y|ies) | news | quotes? | statements? | opinions? | suggestions? | data
    | reasons? | details | customer | user | job | search | full | raw | free | open | ended | value
    | \w*(kommentare?|beschreibung(en)?|bewertung(en)?|nachricht(en)?|antwort(en)?|titel|texte)
    | rezension(en)? | inhalt | betreff | fragen? | anfragen? | satz | beschwerden? | bemerkung(en)?
    | commentaires? | avis | contenu | réponses? | titres? | libellés? | textos? | coment[aá]rios?
    | mensajes? | reseñas? | descripción | opini(ón|ones) | respuestas? | preguntas? | contenido
    | t[ií]tulos? | frases? | mensage(m|ns) | avaliação | descrição | respostas? | test[oi]
    | comment[oi] | recension[ei] | messaggio? | descrizione | rispost[ae] | titolo
    | \w*tekst(en|i)? | vraag | antwoord | klacht(en)? | fritext | omdöme | palaute | hodnocení
    | opmerking(en)? | bericht(en)? | omschrijving | komentarze? | opinia | opis | treść | komentář
    | metin | yorum(lar)? | teks | ulasan | komentar | тексты? | отзывы? | комментари[йи]
    | сообщени[ея] | описание | вопрос | ответ | відгук | коментар | κείμενο | σχόλιο | 文本 | 内容
    | 评论 | 評論 | 标题 | 正文 | 句子 | テキスト | 本文 | コメント | レビュー | 텍스트 | 내용
    | 리뷰 | 댓글 | (ال)?(نص|تعليق) | متن | טקסט | पाठ | टिप्पणी | ข้อความ
"""
_HEADING = re.compile(rf"({_WORDS})([ _.-]?({_WORDS})){{0,2}}\d?:?", re.VERBOSE | re.IGNORECASE)
_IDENTIFIER = re.compile(r"[a-z]+(_[a-z\d]+)+|(column|field|var|q|v|x) ?\d+", re.IGNORECASE)


def is_text_heading(cell: str) -> bool:
    """False for a word, such as "Great", that could as well be the first text."""
    cell = cell.strip()
    return len(cell) < 40 and bool(_HEADING.fullmatch(cell) or _IDENTIFIER.fullmatch(cell))
