"""The words that tell whether their neighbour is a name. In lower case, without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NAMING = _words(
    """name nam names surname lastname firstname named mr mrs ms mx dr prof myself attn llamo
    nombre apellido senor senora sra doctora m'appelle nom prenom mme mlle monsieur madame
    heisse nachname herr herrn frau nome chamo chamo-me chiamo signor signora senhor
    senhora naam heet ten nama pak ibu adım ismim naitwa nazywam pana pani зовут звати имя
    фамилия λεγομαι ονομαζομαι ονομα اسمي باسم السيد שמי בשם नाम श्री பெயர் নাম"""
)
"""What follows one of these is a name, unless it is a common word."""
LINKS = _words("is was s now be should es est ist e de sie card ticket on the το μου")
"""What may stand between, as in "name on the card is"."""
PERSONS = _words(
    """am im iam says auntie nan granny midwife carer dentist therapist stylist cosigner dona seu
    entregador repartidor sunt jestem курьер мастер мама папа מדבר מדברת الدكتور الدكتورة
    बेटी बेटा पत्नी पति மகன் மகள் its hi hello hey dear thanks thx regards sincerely cheers
    signed welcome sorry called spelled spelt birthday tell ask under wife husband son
    daughter friend mother father mum mom dad brother sister partner ex baby kid child
    twins niece nephew aunt uncle cousin grandma grandad grandson boyfriend girlfriend
    neighbor neighbour roommate roomate landlord tenant colleague boss manager driver rider
    courier technician engineer agent nurse doctor teacher miss passenger passengers
    patient guest holder recipient beneficiary soy hijo hija esposa esposo suis fils fille
    bin sohn tochter sou filho filha sono aqui saya kak ben anh chi kızım oglum я это сын
    дочь жена муж ειμαι انا أنا ابني بنتي زوجتي אני मैं நான்"""
)
PREPOSITIONS = _words(
    """to for with from by and or is was add remove put move me not does did can has pay para pro
    pour con com avec mit fur cho untuk dla для от για"""
)
ADDRESSING = _words(
    """send sent transfer transferred pay paid payment refund give money zelle venmo call spoke
    speak speaking talk talked talking chatting"""
)
TITLES_AFTER = _words("adına பெயரில் here speaking said told ji sir bhai san bey hanım जी")
VERBS_AFTER = _words(
    "s is was has had will from and needs need wants want can cant didnt hasnt isnt left forgot"
)
BEFORE_A_THING = _words("the a an my your our this that in at near on")
BEFORE_A_PLACE = _words("san santa los las st saint fort")
PARTICLES = _words("van von de der den del da das do dos di la le al el bin binti ibn thi عبد بن")
CHAT_WORDS = _words(
    """hi hello hey ok okay sir madam mam bot visa pro plus premium max mini app email wifi login
    pls plz ur mastercard amex paypal whatsapp sim emi cod pin otp atm eta mailto iban esim
    hai hain hoon kya nahi mera meri mujhe bhai kab aur kar karo raha gaya ka ki ke ko se
    ho ji san i im"""
)
"""Never names, though some list has them."""
