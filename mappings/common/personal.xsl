<?xml version="1.0" encoding="UTF-8"?>
<!--
  Keeps names, addresses and phone numbers out of texts. Each format finds names by their folded words with m:people,
  has a template for them in mode "name-pattern", and lists streets by their first folded word in the key "street".
-->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:str="http://exslt.org/strings"
    xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="str m re set">

  <!-- Questionnaires ask for names, addresses and numbers to call, and send the answers as observations. -->
  <xsl:variable name="personal-codes"
      select="' 56799-0 45392-8 45394-4 45965-1 54125-0 87226-7 42077-8 76458-9 45401-7 68997-6 52526-1 '"/>
  <xsl:variable name="personal-words" select="concat('^name$|\b(address|(tele)?phone|e-?mail|zip|post(al )?code)\b|',
      '\b(patient|first|last|middle|family|given|full|legal|maiden|contact|physician|provider|sur)(.s)? ?name\b')"/>

  <func:function name="m:asks-for-personal">
    <xsl:param name="codes"/>
    <xsl:param name="label"/>
    <func:result select="$codes[normalize-space()][contains($personal-codes, concat(' ', ., ' '))]
        or re:test(string($label), $personal-words, 'i')"/>
  </func:function>

  <!-- Digits in no phone number's layout may be a date or a list, so they go only after a word such as "Tel". -->
  <xsl:variable name="contacts" select="concat(
      '(\b(?:tel|(?:tele)?phone|fax)\b[.:# ]{1,3})(?!\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d\d(?:\d\d)?\b(?![.-]\d))',
      '[+(]?\d(?:[ ().-]{0,2}\d){6,14}(?!\d)|',
      '(?&lt;![\w+])\+(?:1[ .(-]{0,2}\d{3}[ .)-]{0,2}\d{3}[ .-]?\d{4}|(?:7 ?\(?\d{3}|[2-9]\d)(?:[ ()-]{0,2}\d){7,12})',
      '(?![.,]?\d)|(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4}\b|(?&lt;![\w.])(?:1\.)?\d{3}\.\d{3}\.\d{4}(?!\.?\d)|',
      '(?&lt;![\w.+-])[\w.+-]+@[a-z][\w-]*(?:\.[a-z]+)+')"/>
  <!-- In capitals and with no full stop, MR and MS are clinical. -->
  <xsl:variable name="title" select="'\b(?-i:(?:Mrs?|Ms|Miss|Dr|Prof|MRS|DR)\b\.?|MR\.|[md]rs?\b\.?) *'"/>

  <!-- A text in lower case, with spaces for its punctuation. -->
  <func:function name="m:folded">
    <xsl:param name="text"/>
    <func:result select="normalize-space(re:replace(translate($text,
        'ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ',
        'abcdefghijklmnopqrstuvwxyzàáâãäåæçèéêëìíîïñòóôõöøùúûüý'), '\W', 'g', ' '))"/>
  </func:function>

  <!-- A text without phone numbers, e-mail addresses, and the people and streets that its file names. -->
  <func:function name="m:nameless">
    <xsl:param name="text"/>
    <xsl:variable name="folded" select="m:folded($text)"/>
    <xsl:variable name="words" select="str:tokenize($folded, ' ')"/>
    <xsl:variable name="pattern">
      <xsl:value-of select="$contacts"/>
      <xsl:for-each select="set:distinct(key('street', $words))[contains($folded, m:folded(.))]">
        <xsl:value-of select="concat('|\b', m:literal(.), '(?!\w)')"/>
      </xsl:for-each>
      <xsl:apply-templates select="m:people($words)" mode="name-pattern"/>
    </xsl:variable>
    <func:result select="re:replace(string($text), string($pattern), 'gi', '\1[withheld]')"/>
  </func:function>

  <func:function name="m:literal">
    <xsl:param name="words"/>
    <func:result select="re:replace(normalize-space($words), '\W', 'g', '\\W')"/>
  </func:function>

  <!--
    One word of a name may be clinical, as in "White blood cells". So a family name goes only after a title, or together
    with a given name.
  -->
  <xsl:template name="name-pattern">
    <xsl:param name="given"/>
    <xsl:param name="family"/>
    <xsl:variable name="firsts">
      <xsl:for-each select="$given[string-length(normalize-space()) > 1]">
        <xsl:value-of select="concat(m:literal(.), '|')"/>
      </xsl:for-each>
    </xsl:variable>
    <xsl:variable name="lasts">
      <xsl:for-each select="$family[string-length(normalize-space()) > 1]">
        <xsl:value-of select="concat(m:literal(.), '|')"/>
      </xsl:for-each>
    </xsl:variable>
    <!-- "(?!)" matches nothing, so an empty list of names does not match everywhere. -->
    <xsl:variable name="first" select="concat('(?:', $firsts, '(?!))')"/>
    <xsl:variable name="last" select="concat('(?:', $lasts, '(?!))')"/>
    <xsl:value-of select="concat('|(?:', $title, '(?:\w\.? +)?|\b(?:', $first, '[\s^]+(?:\w\.? +)?){1,4})', $last,
        '(?:[ -]', $last, ')?(?!\w)|\b', $last, '(?:[\s,^]+', $first, '){1,4}(?!\w)')"/>
  </xsl:template>

  <!-- A name in one piece: "Ines Okafor", "Dr Ines Okafor, MD" or "Okafor, Ines". -->
  <xsl:template name="whole-name-pattern">
    <xsl:variable name="name" select="re:replace(normalize-space(), concat('^', $title,
        '|,? (?:MD|DO|RN|NP|PhD|Jr|Sr)\b\.?'), 'g', '')"/>
    <xsl:variable name="words" select="str:tokenize($name, ' ,')"/>
    <xsl:variable name="family" select="$words[1][contains($name, ',')] | $words[last()][not(contains($name, ','))]"/>
    <xsl:call-template name="name-pattern">
      <xsl:with-param name="given" select="set:difference($words, $family)"/>
      <xsl:with-param name="family" select="$family"/>
    </xsl:call-template>
  </xsl:template>
</xsl:stylesheet>
