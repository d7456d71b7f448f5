"""Words that business papers share, whoever sends them, in the main Latin-script languages.

All are in the form that `words_of` gives. Other languages work without a list: their common
phrases stop counting once two senders' examples show them.
"""

import re
import unicodedata


def plain(text: str) -> str:
    """Lower case without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return (
        letters
        if letters.isascii()
        else "".join(c for c in letters if not unicodedata.combining(c))
    )


def words_of(text: str) -> list[str]:
    """Plain words. Full stops vanish, so that "S.A." is one word."""
    return re.findall(r"[^\W_]+", plain(text).replace(".", ""))


def phrase_of(text: str) -> str:
    return " ".join(words_of(text))


def _any_of(phrases: str) -> str:
    return "(?:" + "|".join(phrase.strip() for phrase in phrases.split(",")) + ")"


def _spelt(forms: str) -> str:
    """With or without full stops, as in "S.A."."""
    return "|".join(r"\.?".join(form) for form in forms.split())


# At the end of plain text. OCR may lose the space before the forms that end no ordinary word.
LEGAL_FORM = re.compile(
    r"(?:incorporated|corporation|limited|berhad|gmbh|ltda?|llc|llp|pty|pvt|sdn|bhd|\b(?:"
    + _spelt(
        """inc plc co company corp usa pte mbh ag kg ohg ug ev eg gbr sa sas sarl eurl srl spa sl
        slu lda bv nv ab oy aps asa a/s s/b sro kft plt tbk"""
    )
    + r"))\W{0,4}$"
)
TITLES = frozenset(
    """invoice receipt bill statement quote quotation estimate order reminder memo memorandum
    notice certificate contract agreement report application form letter fax rechnung quittung
    kassenbon beleg gutschrift angebot mahnung lieferschein bestellung auftragsbestatigung bescheid
    vertrag handelsrechnung facture devis recu avoir factura recibo presupuesto fattura ricevuta
    scontrino fatura factuur offerte faktura kvitto lasku faktur invois resit kwitansi
    surat""".split()
)
COMMON_WORDS = TITLES | frozenset(
    """a an the and of for to from by in on at is are be not no nr non our us we you your with all
    tax vat gst sst cash sale sales credit debit note delivery purchase simplified official
    original copy duplicate customer client merchant commercial proforma pro forma draft final
    confidential private paid due date time number page total subtotal amount balance price qty
    quantity unit item items description details summary account payment terms conditions days net
    thank thanks please come again welcome visit shopping business have nice day goods sold
    returnable refundable exchange cashier table card visa mastercard amex paypal accepted accept
    info information contact tel phone email reg id co datum seite von nummer kunde kopie betrag
    summe vielen dank danke fur ihren ihre einkauf auftrag de la le du des et merci votre visite
    fecha gracias por su compra data grazie pagina terima kasih sila datang lagi""".split()
)

# These search the form that `phrase_of` gives.
COURTESY_TITLE = re.compile("mr|mrs|ms|herrn?|frau")
ADDRESSEE = re.compile(
    _any_of(
        """(?:bill|billed|invoice|invoiced|ship|shipped|sold|deliver|issued|sent) to, to, attn,
        attention, (?:billing|shipping|delivery) address, (?:prepared )?for, customer, client,
        buyer, recipient, mrs?, ms, herrn?, frau, an, kunde, kaufer,
        (?:rechnungs|leistungs)?empfanger, (?:rechnungs|liefer)(?:adresse|anschrift), facture a,
        destinataire, acheteur, cliente, destinatario, spett(?:le|abile), aan, kepada, yth,
        nabywca"""
    )
    + r"\b"
)
SENDER = re.compile(
    _any_of(
        """(?:bill |invoice )?from, seller, supplier, vendor, sender, issued by, absender,
        verkaufer, lieferant, rechnungssteller, vendeur, fournisseur, emetteur, emisor, fornitore,
        sprzedawca"""
    )
    + r"\b"
)
SALUTATION = re.compile(
    _any_of(
        """dear, hello, gentlemen, to whom, re, subject, memorandum (?:for|to), sehr geehrte[rn]?,
        liebe[r]?, guten tag, betreff, madame, monsieur, objet, estimad[oa]s?, asunto, gentile,
        egregio, oggetto, geachte, prezad[oa]s?, dengan hormat, perihal"""
    )
    + r"\b"
)
CLOSING = re.compile(
    r"\b"
    + _any_of(
        """sincerely, yours (?:truly|faithfully), truly yours, regards, respectfully, cordially,
        freundliche[n]? gru(?:ss|b)en?, hochachtungsvoll, salutations, cordialement, atentamente,
        saluti, vriendelijke groet, hormat kami, (?:grand )?total(?: due)?, amount due,
        (?:gesamt|zahl|rechnungs)(?:betrag|summe), bruttosumme, cc, enclosures?"""
    )
    + r"\b"
)
THIRD_PARTY = re.compile(
    r"\b"
    + _any_of(
        """(?:powered|generated|created|made|printed|designed|processed|sent) (?:by|with|using|via),
        erstellt mit, genere par, generado (?:por|con), scanned (?:by|with), your \\w+, ihre \\w+,
        (?:customer|client|buyer|kunden) ?(?:vat|tax|ust|gst|phone|tel|email)\\w*"""
    )
    + r"\b"
)
BANK = re.compile(r"bank|sparkasse|banque|banc[ao]|\b(?:bic|swift|blz|iban|sort code|routing)\b")
ACCOUNT = re.compile(r"\b(?:iban|acc(?:oun)?t|konto\w*|kto|compte|cuenta|rekening)")
TAX = re.compile(
    r"\b"
    + _any_of(
        """vat, gst, sst, tax, ust, uid, mwst, steuer, st ?nr, tva, sire[nt], p ?iva, partita,
        [nc]if, btw, kvk, abn, acn, ein\\b, tin\\b, npwp, nip, cnpj, rfc, cvr, org ?nr, hr[ab],
        reg, roc, brn, uen, co ?no, company n"""
    )
)
PHONE = re.compile(r"\b(?:tel|tlp|phone|ph\b|fon|fax|mob|cell|call|h ?p\b|whatsapp|[tfpm]$)")
