<?xml version="1.0" encoding="UTF-8"?>
<!-- The patient of a document. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:h="urn:hl7-org:v3" xmlns:sdtc="urn:hl7-org:sdtc" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="h sdtc xsi k m re set">

  <!-- Two record targets are one person if nothing clashes, and they share an id or a name and birth date. -->
  <func:function name="m:same-person">
    <xsl:param name="one"/>
    <xsl:param name="other"/>
    <xsl:variable name="a" select="$one/h:patient"/>
    <xsl:variable name="b" select="$other/h:patient"/>
    <xsl:variable name="dated" select="$a/h:birthTime/@value and $b/h:birthTime/@value"/>
    <func:result select="not($dated and substring($a/h:birthTime/@value, 1, 8) != substring($b/h:birthTime/@value, 1,
        8))
        and not($a/h:administrativeGenderCode/@code != $b/h:administrativeGenderCode/@code)
        and ($dated and $a/h:name/h:given[1] = $b/h:name/h:given[1] and $a/h:name/h:family = $b/h:name/h:family
             or not($a/h:name/h:given and $b/h:name/h:given) and $one/h:id[m:among(., $other/h:id)])"/>
  </func:function>

  <func:function name="m:among">
    <xsl:param name="id"/>
    <xsl:param name="ids"/>
    <func:result select="boolean($ids[not(@nullFlavor)][@root = $id/@root and @extension = $id/@extension])"/>
  </func:function>

  <xsl:template name="patient">
    <xsl:param name="roles"/>
    <xsl:variable name="patient" select="$roles/h:patient"/>
    <xsl:variable name="death" select="$patient/sdtc:deceasedTime/@value"/>
    <xsl:attribute name="line"><xsl:value-of select="k:line($roles)"/></xsl:attribute>
    <xsl:attribute name="birthDate"><xsl:value-of select="k:take($patient/h:birthTime/@value)"/></xsl:attribute>
    <xsl:attribute name="deathDate">
      <xsl:value-of select="k:take($death)"/>
      <xsl:if test="not($death) and count($roles) = count(h:recordTarget)">
        <xsl:value-of select="k:take(m:start(h:component/*/h:component/h:section/h:entry/h:observation
            [h:value/@code = '419099009'][m:is-fact(.)]/h:effectiveTime))"/>
      </xsl:if>
    </xsl:attribute>
    <xsl:attribute name="sex"><xsl:apply-templates select="($patient/h:administrativeGenderCode)[1]"/></xsl:attribute>
    <xsl:apply-templates select="($roles/h:id | $patient/h:id)[not(@nullFlavor)]" mode="identifier"/>
    <xsl:for-each select="$patient/h:name[normalize-space()]">
      <name>
        <xsl:for-each select="h:given | h:family | self::*[not(h:given or h:family)]/text()[normalize-space()]">
          <xsl:if test="position() > 1"><xsl:text> </xsl:text></xsl:if>
          <xsl:value-of select="k:take(.)"/>
        </xsl:for-each>
      </name>
    </xsl:for-each>
    <xsl:for-each select="$roles/h:addr[normalize-space()]">
      <address>
        <xsl:for-each select=".//text()[normalize-space()]">
          <xsl:if test="position() > 1">, </xsl:if>
          <xsl:value-of select="k:take(.)"/>
        </xsl:for-each>
      </address>
    </xsl:for-each>
    <xsl:for-each select="$roles/h:telecom/@value"><telecom><xsl:value-of select="k:take(.)"/></telecom></xsl:for-each>
    <xsl:apply-templates select="$patient[1]" mode="traits"/>
  </xsl:template>

  <func:function name="m:is-fact">
    <xsl:param name="statement"/>
    <xsl:variable name="reason">
      <xsl:for-each select="$statement"><xsl:call-template name="non-fact"/></xsl:for-each>
    </xsl:variable>
    <func:result select="not(string($reason))"/>
  </func:function>

  <xsl:template match="h:id" mode="identifier">
    <xsl:choose>
      <xsl:when test="normalize-space(@extension)">
        <identifier issuer="{k:take(@root)}" value="{k:take(@extension)}"/>
      </xsl:when>
      <xsl:when test="re:test(normalize-space(@root), $uuid)">
        <identifier issuer="{$uri-issuer}" value="{k:take(@root)}"/>
      </xsl:when>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="h:administrativeGenderCode">
    <xsl:variable name="code" select="translate(normalize-space(@code), 'FEMALUNKOWTHRI', 'femalunkowthri')"/>
    <xsl:variable name="sex">
      <xsl:choose>
        <xsl:when test="$code = 'f' or $code = 'female'">female</xsl:when>
        <xsl:when test="$code = 'm' or $code = 'male'">male</xsl:when>
        <xsl:when test="$code = 'un' or $code = 'o' or $code = 'other' or @nullFlavor = 'OTH'">other</xsl:when>
        <xsl:when test="$code = 'u' or starts-with($code, 'unk') or contains(@nullFlavor, 'K')">unknown</xsl:when>
      </xsl:choose>
    </xsl:variable>
    <xsl:value-of select="concat($sex, k:mark((@code | @codeSystem | @displayName | @nullFlavor)[string($sex)]))"/>
  </xsl:template>

  <xsl:template match="h:patient" mode="traits">
    <xsl:for-each select="(h:raceCode | sdtc:raceCode)[m:codes(.)]">
      <category line="{k:line(.)}" list="{name()}" system="{$loinc}" code="32624-9" label="Race">
        <xsl:apply-templates select="." mode="answer"/>
      </category>
    </xsl:for-each>
    <xsl:for-each select="(h:ethnicGroupCode | sdtc:ethnicGroupCode)[m:codes(.)]">
      <category line="{k:line(.)}" list="{name()}" system="{$loinc}" code="69490-1" label="Ethnicity">
        <xsl:apply-templates select="." mode="answer"/>
      </category>
    </xsl:for-each>
    <xsl:for-each select="h:maritalStatusCode[m:codes(.)]">
      <category line="{k:line(.)}" system="{$loinc}" code="45404-1" label="Marital status">
        <xsl:apply-templates select="." mode="answer"/>
      </category>
    </xsl:for-each>
    <xsl:for-each select="h:languageCommunication[not(h:preferenceInd/@value = 'false')]/h:languageCode[m:codes(.)]">
      <category line="{k:line(.)}" system="{$loinc}" code="54899-0" label="Preferred language">
        <answer system="urn:ietf:bcp:47" code="{k:take(@code)}{k:mark(../h:preferenceInd/@value)}"/>
      </category>
    </xsl:for-each>
    <xsl:if test="k:take(sdtc:deceasedInd/@value) = 'true' and not(sdtc:deceasedTime/@value)">
      <category line="{k:line(sdtc:deceasedInd)}" system="{$snomed}" code="419099009" label="Dead"/>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
